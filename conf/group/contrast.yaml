# What lexical systems miss: numbers, dates, entities, quotations, phrases, negation, antonyms, roles.
source: After the error analysis of Shareghi 2013
members: [details, roles]
