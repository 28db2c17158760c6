#!/usr/bin/env node
require('./load.js').load().bundle.start();
