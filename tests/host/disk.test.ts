import { symlinkSync, truncateSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diskReader } from '../../src/host/disk.js';
import { ReadError } from '../../src/model/reader.js';
import { MAX_FILE_SIZE } from '../../src/syntax/limits.js';
import { inFolder } from './folders.js';

const refuses = (read, cause) =>
  assert.throws(read, (error) => error instanceof ReadError && cause.test(error.message));

test('lists by name, with the kind of what a symlink leads to', () =>
  inFolder({ 'b.tf': '', 'Z z/c.tf': '' }, (folder) => {
    for (const [name, target] of [
      ['dir', 'Z z'],
      ['file', 'b.tf'],
      ['gone', 'absent'],
      ['loop', 'loop'],
    ]) {
      symlinkSync(target, `${folder}/${name}`);
    }
    assert.equal(
      diskReader.list(folder).map(({ name, kind, isLink }) => `${name}: ${kind}${isLink ? ' link' : ''}`),
      [
        'Z z: directory',
        'b.tf: file',
        'dir: directory link',
        'file: file link',
        'gone: broken link',
        'loop: broken link',
      ],
    );
    assert.is(diskReader.realPath(`${folder}/dir/c.tf`), `${folder}/Z z/c.tf`);
    assert.is(diskReader.realPath(`${folder}/loop`), undefined);
    refuses(() => diskReader.read(`${folder}/loop`), /cycle/);
  }));

test('what is absent is undefined, and what is empty is not', () =>
  inFolder({ 'a.tf': '' }, (folder) => {
    for (const name of ['absent', 'a.tf/below']) {
      for (const method of ['list', 'read', 'readDocument'])
        assert.is(diskReader[method](`${folder}/${name}`), undefined);
    }
    assert.is(diskReader.read(`${folder}/a.tf`), '');
    refuses(() => diskReader.read(folder), /not a regular file/);
  }));

test('configuration keeps every byte, or is known not to', () => {
  const text = '\uFEFF# é \uFFFD\r\n';
  return inFolder({ utf8: text, latin1: Buffer.from('# é\n', 'latin1') }, (folder) => {
    const read = (name: string) => [diskReader.read(`${folder}/${name}`), diskReader.isUtf8(`${folder}/${name}`)];
    assert.equal(read('utf8'), [text, true]);
    assert.equal(read('latin1'), ['# \uFFFD\n', false]);
  });
});

test('a document may be UTF-16, and loses its byte order mark', () => {
  const marked = '\uFEFF{"é":1}';
  const files = {
    plain: '{"é":1}',
    marked,
    little: Buffer.from(marked, 'utf16le'),
    big: Buffer.from(marked, 'utf16le').swap16(),
  };
  return inFolder(files, (folder) => {
    for (const name of Object.keys(files)) {
      const { bytes, isUtf16 } = diskReader.readDocument(`${folder}/${name}`);
      assert.equal([Buffer.from(bytes).toString(), isUtf16], ['{"é":1}', name === 'little' || name === 'big']);
    }
  });
});

test('the size limit of configuration does not bind a state', () =>
  inFolder({ large: '' }, (folder) => {
    const size = Math.max(MAX_FILE_SIZE + 1, 100 * 2 ** 20);
    truncateSync(`${folder}/large`, size);
    refuses(() => diskReader.read(`${folder}/large`), /larger than the limit/);
    assert.is(diskReader.readDocument(`${folder}/large`).bytes.length, size);
  }));

test.run();
