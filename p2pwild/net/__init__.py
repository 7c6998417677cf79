"""Discovery, links and the mesh. They carry bytes and know no game. Private to p2pwild."""
