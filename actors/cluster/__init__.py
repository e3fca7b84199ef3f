"""A node's part in a service of several processes. A server alone is a service of one."""
