"""The store and the registry on Redis or Valkey: alone, behind Sentinels, or as a cluster."""
