# Other kinds of English text, each by its usual measure.
tasks: [pit, bws, clss, parade, quora, paws, scientsbank, mrpc, semantoneg]
