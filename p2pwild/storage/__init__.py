"""What a peer keeps on disk: its profile, its journal and its records."""
