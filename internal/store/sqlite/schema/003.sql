-- The cache across runs is a way to find entries, so a reply leaves it with the last run that holds it.
CREATE INDEX cache ON entries (substr(output, 15, 32)) WHERE substr(output, 1, 14) = '{"cache_key":"';
