#!/usr/bin/env node
require('./load.js').load(process.argv[2]).bundle.start();
