"""Why a file could not be written, and what a person can do about it."""

import errno

_REMEDIES = {
    (errno.ENOSPC, errno.EDQUOT): "Free some space",
    (errno.EFBIG,): "Raise the limit on the size of a file",
    (errno.EROFS,): "Make the disk writable",
    (errno.EACCES, errno.EPERM): "Check the folder's permissions, and any antivirus program",
    (errno.EIO, errno.ENXIO, errno.ENODEV): "Check that the disk is plugged in and sound",
    (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP): "Use a disk on which files can be locked",
    (errno.EBUSY,): "Close the program that is using it",
    (errno.EMFILE, errno.ENFILE): "Close some programs, or raise the limit on open files",
    (errno.EEXIST, errno.ENOTDIR, errno.EISDIR): "Move away what is in its place",
}


def explain(error: OSError) -> str:
    """The system's own words, and then a remedy if one is known. It ends in a full stop."""
    remedy = next((it for codes, it in _REMEDIES.items() if error.errno in codes), None)
    cause = (error.strerror or str(error)).rstrip(".")
    return f"{cause}. {remedy}." if remedy else f"{cause}."
