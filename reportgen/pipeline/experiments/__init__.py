"""Further runs that test advice, and algorithms' bias."""
