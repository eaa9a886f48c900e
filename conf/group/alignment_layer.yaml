# Layer 3: METEOR.
source: Vo and Popescu
members: [meteor]
