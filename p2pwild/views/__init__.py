"""What screens are shown: snapshots, summaries, guarantees, replays and advice."""
