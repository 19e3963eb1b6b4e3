"""How far did the search get, and had it finished?"""
