"""Any memory server that speaks the Model Context Protocol, from settings alone."""
