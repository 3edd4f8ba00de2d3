"""Reads a program's parser objects, inside the program's own process, at the moment it is asked for help.

This code runs before every import of the program, under Python 3.8 or later, so it imports as little as it can.
"""
