import { expect, test } from 'vitest';
import { omitConflictCopies } from '../../lib/fs/conflict-copies.ts';

test.each([
  'x-DESKTOP-AB12CD.md',
  'x-LAPTOP-9F3K2QX1-2.md',
  'x-Minsu-PC.md',
  'x-Minsu’s MacBook Pro.md',
  'x-민수의 MacBook Air (2).md',
  'x-Minsus-MacBook-Pro.md',
  'x 2.md',
  'x (1).md',
  'x(1).md',
  'x.sync-conflict-20270101-120000-ABCDEFG.md',
  "x (Minsu's conflicted copy 2027-01-01).md",
  'x (민수의 충돌된 사본 2027-01-01).md',
  "x (Kim's conflicted copy 2026-09-06 (1)).md",
  'x (张三的冲突副本 2026-09-06).md',
  'x（衝突的複本）.md',
  'x (In Konflikt stehende Kopie).md',
  '._x.md',
  'desktop.ini',
  'Thumbs.db',
])('%s next to x.md is a conflict copy', (name) => {
  expect(omitConflictCopies(['x.md', name])).toEqual(['x.md']);
});

test.each([
  [['x 2.md', 'y (1).md', 'z-DESKTOP-AB12CD.md']],
  [['step.md', 'step 1.md', 'step 2.md']],
  [['review.md', 'review-API.md', 'review-desktop-layout.md', 'review 2027.md', 'review-conflicts.md']],
  [['2027-01.md', '2027-01-03.md', '2027-01-03 (일).md']],
])('%j are not conflict copies', (names) => {
  expect(omitConflictCopies(names)).toEqual(names);
});
