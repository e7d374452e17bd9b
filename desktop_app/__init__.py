"""Retinue: the swarm, its specialists, and the window and command line over them."""
