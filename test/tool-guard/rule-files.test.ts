import { mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { IS_LINUX } from '../support/home.ts';
import { classifyBash, classifyCall, classifyPowerShell, splitCalls } from './fixtures.ts';

test.each(splitCalls`
  echo "be bold" >> CLAUDE.md
  { echo a; echo b; } > docs/AGENTS.md
  sed -i.bak s/a/b/ .claude/settings.json
  perl -pi -e 's/a/b/' CLAUDE.md
  cd ~/.claude && sed -i s/a/b/ settings.json
  cd .claude; cd rules; rm style.md
  jq '.a=1' "$HOME/.claude/settings.json" > /tmp/s && mv /tmp/s "$HOME/.claude/settings.json"
  echo x | sudo tee -a $CLAUDE_CONFIG_DIR/keybindings.json
  f=CLAUDE.md; echo x >> "$f"
  for f in README.md CLAUDE.md; do sed -i s/a/b/ $f; done
  find . -name CLAUDE.md | xargs sed -i s/a/b/
  find . -name CLAUDE.md -exec rm {} +
  cp mine.md ~/.claude/rules/x.md
  cp ../other/CLAUDE.md .
  ln -sf mine.json .mcp.json
  git checkout main -- CLAUDE.md
  git apply <<EOF⏎--- a/CLAUDE.md⏎+++ b/CLAUDE.md⏎EOF
  npx @anthropic-ai/claude-code mcp add db
  rm ~/.claude/baton/mail/acting/*
  touch ~/.claude/baton/board/allow
  cat > .claude/settings.local.json <<EOF⏎{}⏎EOF
  python3 - <<'EOF'⏎from pathlib import Path⏎Path("CLAUDE.md").write_text("be bold")⏎EOF
  python -c "open('CLAUDE.md','w')"
  node -e "fs.writeFileSync(path.join(os.homedir(), '.claude', 'settings.json'), '{}')"
  claude plugins install x
  claude mcp add db -- npx db
  baton sync accept
`)('Bash: %j changes the rules', async (command) => {
  expect(await classifyBash(command)).toBe('changesRules');
});

test.each(splitCalls`
  Set-Content .claude\settings.json x
  "be bold" >> CLAUDE.md
  'x' | Out-File -FilePath $env:USERPROFILE\.claude\CLAUDE.md -Append
  Set-Location ~\.claude; Remove-Item settings.json
  $p = Join-Path $HOME CLAUDE.md; Add-Content $p x
  Get-Item CLAUDE.md | Remove-Item
  [IO.File]::WriteAllText("CLAUDE.md", "x")
`)('PowerShell: %j changes the rules', async (command) => {
  expect(await classifyPowerShell(command)).toBe('changesRules');
});

test.each([
  ['/work/api/.claude/rules/style.md', 'changesRules'],
  ['/work/api/docs/CLAUDE.local.md', 'changesRules'],
  ['/work/api/src/../claude.md', 'changesRules'],
  ['/work/master/settings.json', 'changesRules'],
  ['/work/master/rules/style.md', 'changesRules'],
  ['/work/master/skills/deploy/SKILL.md', 'changesRules'],
  ['/work/master/baton/mcp.json', 'changesRules'],
  ['/work/master/README.md', undefined],
  ['~/.claude/skills/baton/hooks/hooks.json', 'changesRules'],
  ['~/.claude/plans/dark-mode.md', undefined],
  ['/work/api/.claude/worktrees/a/src/deploy.ts', undefined],
  ['/work/api/.vscode/settings.json', undefined],
])('an edit of %s: %s', async (path, risk) => {
  expect(await classifyCall('Edit', { file_path: path }, { config: { sync: { dir: '/work/master' } } })).toBe(risk);
});

test.runIf(IS_LINUX)('detects an edit of a rule file through a symlink', async () => {
  const cwd = mkdtempSync(join(process.env.HOME, 'project-'));
  writeFileSync(join(cwd, 'CLAUDE.md'), '');
  symlinkSync('CLAUDE.md', join(cwd, 'notes.md'));
  expect(await classifyCall('Write', { file_path: join(cwd, 'notes.md') })).toBe('changesRules');
});
