"""Call of the Wild between friends on a LAN, with no server and no trusted host."""
