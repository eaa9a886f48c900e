# Other languages, and pairs across languages, each by its usual measure.
tasks: [sts2017-multi, stsb-multi, korsts, jsts, semrel, pawsx]
