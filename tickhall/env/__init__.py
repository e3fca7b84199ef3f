"""PettingZoo environments over offline games. Only `opening` imports without the extra `train`."""
