import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  ancestorsOf,
  fromWindows,
  isAbsolute,
  isWithin,
  normalizePath,
  parentOf,
  relativePath,
  resolvePath,
} from '../../src/model/paths.js';

const { raw } = String;

test('a path is resolved by the rules of the system that the folder is on', () => {
  for (const [from, path, expected] of [
    ['C:/w', raw`C:\x\prod.tfvars`, 'C:/x/prod.tfvars'],
    ['C:/w', 'c:/x/', 'C:/x'],
    ['C:/w', 'd:\\', 'D:/'],
    ['C:/w', raw`envs\..\prod.tfvars`, 'C:/w/prod.tfvars'],
    ['C:/w', raw`..\..\..\x`, 'C:/x'],
    ['C:/w', raw`\x`, 'C:/x'],
    ['C:/w', 'C:x', 'C:/w/x'],
    ['C:/w', raw`\\server\share\x`, '//server/share/x'],
    ['C:/w', '//server/share', '//server/share'],
    ['C:/w', raw`\\?\c:\long\x`, 'C:/long/x'],
    ['C:/w', raw`\\?\UNC\server\share\x`, '//server/share/x'],
    ['//server/share/w', '../../../x', '//server/share/x'],
    ['//server/share/w', '/x', '//server/share/x'],
    ['//server/share', 'modules//net', '//server/share/modules/net'],
    ['/w', raw`a\b.tfvars`, raw`/w/a\b.tfvars`],
    ['/w', 'C:/x', '/w/C:/x'],
    ['/w', '//server/share', '/server/share'],
    ['/w', '../../x/', '/x'],
  ])
    assert.is(resolvePath(from, path), expected, `${path} from ${from}`);
});

test('what Windows gives as a real path gets one spelling', () => {
  assert.equal(['c:\\', '\\\\server\\share\\', raw`C:\a\b`].map(fromWindows), ['C:/', '//server/share', 'C:/a/b']);
});

test('a drive or a share makes a path absolute only on Windows', () => {
  const paths = [raw`C:\x`, raw`\\server\share`, '/x', raw`x\y`];
  assert.equal(
    paths.map((path) => [isAbsolute(path, 'C:/w'), isAbsolute(path, '/w')]),
    [
      [true, false],
      [true, false],
      [true, true],
      [false, false],
    ],
  );
});

test('normalising keeps a share, and leaves a relative path relative', () => {
  assert.is(normalizePath('//server/share/a/../x', 'C:/w'), '//server/share/x');
  assert.is(normalizePath(raw`.\a\..\b\x`, 'C:/w'), 'b/x');
  assert.is(normalizePath(raw`./a\b`, '/w'), raw`a\b`);
});

test('the folders above a path end at its root', () => {
  assert.equal(ancestorsOf('/a/b'), ['/a/b', '/a', '/']);
  assert.equal(ancestorsOf('C:/a/b'), ['C:/a/b', 'C:/a', 'C:/']);
  assert.equal(ancestorsOf('//server/share/a'), ['//server/share/a', '//server/share']);
  assert.is(parentOf('C:/main.tf'), 'C:/');
});

test('a folder holds itself and what is below it', () => {
  for (const [dir, path, expected] of [
    ['/', '/a', true],
    ['/a', '/a', true],
    ['/a', '/ab', false],
    ['/a', '/A/b', false],
    ['/a/b', '/a', false],
    ['C:/', 'C:/a', true],
    ['C:/Infra', 'C:/infra/prod', true],
    ['C:/a', 'D:/a', false],
    ['//server/share', '//SERVER/share/a', true],
    ['//server/share', '//server/shared', false],
  ] as const)
    assert.is(isWithin(dir, path), expected, `${path} in ${dir}`);
});

test('a relative path leads back to the path, which stays whole on another drive or share', () => {
  for (const [from, to, expected] of [
    ['/a/b', '/a/b', ''],
    ['/', '/a', 'a'],
    ['/a/b', '/', '../..'],
    ['/a/b', '/a/bc/d', '../bc/d'],
    ['C:/', 'C:/a', 'a'],
    ['C:/a/b', 'C:/x', '../../x'],
    ['C:/a', 'D:/a/x', 'D:/a/x'],
    ['C:/a', '//server/share/x', '//server/share/x'],
    ['//server/share/a', '//server/share/x', '../x'],
    ['//server/share/a', '//server/other/x', '//server/other/x'],
  ]) {
    assert.is(relativePath(from, to), expected);
    assert.is(resolvePath(from, expected), to);
  }
});

test.run();
