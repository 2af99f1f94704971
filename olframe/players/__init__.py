"""From a spec to a player: parsing, plugins and construction."""
