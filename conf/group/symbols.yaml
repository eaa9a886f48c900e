# Signs, comparisons, units, currencies, symbols in names, emoji and other scripts, by rule.
_target_: sts.features.alignment.symbols.Symbols
