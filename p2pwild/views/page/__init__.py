"""All that lies between a node and a page's messages. It does no I/O, so any driver can use it."""
