"""Which variables mattered?"""
