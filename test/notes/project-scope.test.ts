import { beforeEach, expect, test } from 'vitest';
import { getQuotedLines, home, useHome } from './notes-home.ts';

useHome();
const projects = { blog: '~/work/blog', api: '~/work/api', notes: '~/work/notes', '작명 앱': '~/work/naming' };
beforeEach(() => void home.writeConfig({ projects }));

test("days with only another project's lines do not count towards the two briefed days", async () => {
  const [pay, blog] = [home.createProject('pay'), home.createProject('weekend')];
  await home.runSessionStart({ cwd: blog });
  home.writeNote(3, '- 17:00 [pay] refunds are half done');
  home.writeNote(2, '- 10:00 [weekend] new theme');
  home.writeNote(1, '- 10:00 [weekend] a post\n- 11:00 [weekend] another');
  const { context } = await home.runSessionStart({ cwd: pay });
  expect(context).toContain('refunds are half done');
  expect(context).not.toContain('[weekend]');
  expect(context).toContain('3 passages about other projects');
});

test('a heading, a tag or a link that names another project removes its passage', async () => {
  home.writeNote(
    0,
    `- for all
- OTHER #blog
  - OTHER
- OTHER [[Projects/blog|the site]]
- blog: OTHER
- OTHER #작명앱
- OTHER
  project:: [[naming]]
- for both #blog #app
## Blog redesign
OTHER
- 09:00 [app] written under it by baton note
## 작명 앱은 배포
OTHER
## API
OTHER
## API limits
kept
## Notes
read a blog post; 10:00 [meeting] too
- 10:00 [meeting] no such project`,
  );
  expect(await getQuotedLines()).toEqual([
    '- for all',
    '- for both #blog #app',
    '- 09:00 [app] written under it by baton note',
    '## API limits',
    'kept',
    '## Notes',
    'read a blog post; 10:00 [meeting] too',
    '- 10:00 [meeting] no such project',
  ]);
});

test('notes.scope "all" keeps every passage', async () => {
  home.writeConfig({ projects, notes: { scope: 'all' } });
  home.writeNote(0, '- a post #blog');
  expect(await getQuotedLines()).toEqual(['- a post #blog']);
});

test("another project's failed note does not count as a day for this one", async () => {
  home.writeNote(0, '## blog\n클로드가 또 폭주');
  home.writeNote(1, 'one');
  home.writeNote(2, 'two');
  expect(await getQuotedLines()).toEqual(['one', 'two']);
});

test.each(['project', 'all'])(
  'a line from a project that is excluded later is not recalled, in scope %s',
  async (scope) => {
    const bank = home.getPath('clients/acme/bank');
    home.write(`${bank}/README.md`, '');
    await home.runBaton(['note', 'the ledger is off'], { cwd: bank });
    await home.runBaton(['note', '--decision', 'two\n\n## more\nlines'], { cwd: bank });
    await home.runBaton(['note', 'ours']);
    home.writeConfig({ exclude: ['~/clients'], notes: { scope } });
    const { context } = await home.runSessionStart();
    expect(context).toContain('ours');
    expect(context).not.toMatch(/ledger|lines|bank|Left out/);
  },
);

test('omits a line of an excluded project that is not in the registry', async () => {
  home.writeConfig({ exclude: ['~/clients/bank', 'secret-*'] });
  home.writeNote(0, '- 09:00 [bank] one\n- 09:00 [secret-x] two\n- three');
  expect(await getQuotedLines()).toEqual(['- three']);
});

test('two projects with one name keep their entries separate', async () => {
  const namesake = home.getPath('client/app');
  home.write(`${namesake}/README.md`, '');
  await home.runSessionStart();
  await home.runBaton(['note', '--decision', 'theirs'], { cwd: namesake });
  await home.runBaton(['note', '--decision', 'ours']);
  expect(await getQuotedLines()).toEqual([expect.stringContaining('ours')]);
  expect(await getQuotedLines({ cwd: namesake })).toEqual([expect.stringContaining('theirs')]);
});
