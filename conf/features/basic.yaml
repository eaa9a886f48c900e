# Measures of the surface text, which need no download.
groups: [string, rouge]
