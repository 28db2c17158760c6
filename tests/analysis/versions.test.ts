import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseConstraint, supportFor } from '../../src/analysis/versions.js';

test('a constraint admits all, some or none of the releases with a feature', () => {
  const verdicts = {
    '>= 1.1': 'all',
    '~> 1.5.0': 'all',
    '1.9.8': 'all',
    '> 1.0.11': 'some',
    '~> 1.0': 'some',
    '>= 0.13, < 2.0.0': 'some',
    '<= 1.1': 'some',
    '!= 1.2.0': 'some',
    '~> 1.0.0': 'none',
    '~> 0.14': 'none',
    '>= 0.12, < 1.1': 'none',
    '= 0.15.5': 'none',
  };
  for (const [text, verdict] of Object.entries(verdicts)) {
    assert.is(supportFor('1.1', [parseConstraint(text, text)]).verdict, verdict, text);
  }
});

test('constraints bind together, and no constraint admits everything', () => {
  assert.is(
    supportFor(
      '1.1',
      ['>= 0.12', '>= 1.3'].map((text) => parseConstraint(text, text)),
    ).verdict,
    'all',
  );
  assert.is(supportFor('1.1', []).verdict, 'all');
});

test.run();
