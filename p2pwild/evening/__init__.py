"""What outlasts a game: the players, the match, the totals, the line for seats and the news."""
