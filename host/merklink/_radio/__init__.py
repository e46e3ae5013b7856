"""The bridge's core on a Bumble host, whether the controller under it is real or virtual."""
