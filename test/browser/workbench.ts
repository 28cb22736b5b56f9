import { basename } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { expect, vi } from 'vitest';

const ONE_TRY = { timeout: 15_000 };

/** VS Code's window, worked as a person does. Each step waits for what it needs to see. */
export class Workbench {
  readonly picker: Locator;
  readonly statusItem: Locator;
  /** The extension's view, a page within a page. */
  readonly panel: Locator;

  constructor(readonly page: Page) {
    this.picker = page.locator('.quick-input-widget');
    this.statusItem = page.locator('[id="signalbox.signalbox.build"]');
    this.panel = page.frameLocator('iframe.webview').frameLocator('#active-frame').locator('main');
  }

  async visit(server: string, folder: string, file: string) {
    const payload = JSON.stringify([
      ['openFile', `vscode-remote://${new URL(server).host}${folder}/${file}`],
    ]);
    await this.page.goto(`${server}?${new URLSearchParams({ folder, payload })}`);
    await this.statusItem.waitFor();
    await this.tab(basename(file)).waitFor();
  }

  async trust() {
    await this.page.locator('[id="status.workspaceTrust"]').click();
    await this.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust(\s|$)/ })
      .first()
      .click();
    await this.page.locator('[id="status.workspaceTrust"]').waitFor({ state: 'hidden' });
    await this.page.getByRole('button', { name: /^Close Modal Editor/ }).click();
  }

  status = async () => (await this.statusItem.innerText()).trim();

  async pick(label: string, options = {}) {
    await this.picker.locator('.monaco-list-row .label-name', { hasText: label }).first().click(options);
  }

  /** Fills in the box that shows `prompt`. */
  async answer(prompt: string, text: string) {
    await this.picker.getByText(prompt).first().waitFor();
    await this.picker.locator('.quick-input-box input').fill(text);
    await this.page.keyboard.press('Enter');
  }

  async chooseFile(title: string, path: string) {
    await this.picker.getByText(title).first().waitFor();
    const input = this.picker.locator('.quick-input-box input');
    await this.picker.locator('.monaco-list-row').first().waitFor();
    await input.fill(path.slice(0, -basename(path).length));
    await this.pick(basename(path));
  }

  /** The labels of the status bar's menu. */
  async offers() {
    await this.statusItem.click();
    const labels = this.picker.locator('.monaco-list-row .quick-input-list-row:first-child .label-name');
    await labels.first().waitFor();
    const texts = await labels.allInnerTexts();
    await this.page.keyboard.press('Escape');
    await this.picker.waitFor({ state: 'hidden' });
    return texts.map((text) => text.trim());
  }

  /** VS Code closes a picker whenever anything else takes the focus. A person then opens it again. */
  #pickAfter(open: () => Promise<void>, label: string) {
    return vi.waitFor(
      async () => {
        await open();
        await this.pick(label, ONE_TRY);
      },
      { timeout: 6 * ONE_TRY.timeout },
    );
  }

  choose(label: string) {
    return this.#pickAfter(() => this.statusItem.click(), label);
  }

  run(command: string) {
    return this.#pickAfter(async () => {
      await this.press('F1');
      await this.picker.locator('.quick-input-box input').fill(`>${command}`, ONE_TRY);
      await this.picker
        .locator('.monaco-list-row.focused .label-name', { hasText: command })
        .waitFor(ONE_TRY);
    }, command);
  }

  /** The file in front, or a side of the preview. */
  editor(side?: 'original' | 'modified') {
    return this.page.locator(side ? `.editor.${side} > .monaco-editor` : '.editor-instance > .monaco-editor');
  }

  /** VS Code draws lines in any order, and places them by their style. */
  textOf = (side?: 'original' | 'modified') =>
    this.editor(side)
      .locator('.lines-content > .view-lines > .view-line')
      .evaluateAll((lines: HTMLElement[]) =>
        lines
          .sort((a, b) => a.offsetTop - b.offsetTop)
          .map((line) => line.textContent?.replaceAll('\u00a0', ' '))
          .join('\n'),
      );

  /** Puts the cursor at the start of a line. */
  async goTo(line: number, side?: 'original') {
    await this.editor(side)
      .locator('.lines-content > .view-lines')
      .click({ position: { x: 2, y: 2 } });
    await this.press('Control+Home', ...Array(line - 1).fill('ArrowDown'));
  }

  async press(...keys: string[]) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  type = (text: string) => this.page.keyboard.insertText(text);

  button = (name: string) => this.panel.getByRole('button', { name, exact: true });

  said = () => this.panel.innerText();

  async decide(name: 'Apply' | 'Discard' | 'Cancel') {
    await this.button(name).click();
    await this.page.locator('.part.panel').waitFor({ state: 'hidden' });
    await expect.poll(() => this.tab('Proposal').count()).toBe(0);
  }

  commitMessage = () => this.page.locator('.scm-editor .view-lines').innerText();

  squiggles = () => this.editor().locator('.squiggly-error, .squiggly-warning').count();

  popUps = () => this.page.locator('.notification-toast, .monaco-dialog-box').allInnerTexts();

  tab(name: string | RegExp) {
    return this.page.locator('.tabs-container .tab', { hasText: name });
  }
}
