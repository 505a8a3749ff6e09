"""Simulated annealing of a network, compiled: gates go as their readers are resubstituted."""
