"""Makes the page on which a user accepts and rejects pairs. It needs no server or network."""
