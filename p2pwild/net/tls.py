"""TLS 1.3 under a throwaway certificate. It only encrypts: `handshake.py` proves who is there."""

import hashlib
import os
import ssl
import tempfile
from datetime import UTC, datetime
from pathlib import Path


def client_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def fingerprint(certificate: bytes) -> bytes:
    return hashlib.sha256(certificate).digest()


def server_context() -> tuple[ssl.SSLContext, bytes]:
    """A context with a new certificate, and that certificate's fingerprint."""
    from cryptography import x509
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.generate()
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "p2pwild")])
    # Nobody checks the dates, so no laptop's clock matters.
    first, last = datetime(2000, 1, 1, tzinfo=UTC), datetime(2049, 1, 1, tzinfo=UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, first, last)
    certificate = builder.sign(key, None)

    # The ssl module loads keys only from files, so the key touches the disk encrypted.
    password = os.urandom(32).hex().encode("ascii")
    pem = certificate.public_bytes(serialization.Encoding.PEM) + key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(password),
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.num_tickets = 0
    with tempfile.TemporaryDirectory(prefix="p2pwild-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "link.pem")
        path.write_bytes(pem)
        context.load_cert_chain(path, password=password)
    return context, fingerprint(certificate.public_bytes(serialization.Encoding.DER))
