"""Finding a one-time key that has signed twice, from signatures alone."""
