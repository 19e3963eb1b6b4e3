"""Which algorithm did best, and why?"""
