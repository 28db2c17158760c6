import type { FileTransform } from 'tf-codemod';

const noGp2: FileTransform = (file, { tf }) =>
  tf(file.source).find('template', { literal: 'gp2' }).replaceWith('"gp3"').toSource();

export default noGp2;
