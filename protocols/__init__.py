"""Wire formats, and the actors that speak them."""
