import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';

const COMMANDS = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chrome',
];

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function onPath(command: string): string[] {
  const file = process.platform === 'win32' ? command.replace(/(\.exe)?$/i, '.exe') : command;
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, file));
}

function usualPlaces(): string[] {
  if (process.platform === 'darwin') {
    return ['Chromium', 'Google Chrome', 'Microsoft Edge'].flatMap((app) =>
      ['/', homedir()].map((root) => join(root, `Applications/${app}.app/Contents/MacOS/${app}`)),
    );
  }
  if (process.platform !== 'win32') return [];
  const roots = ['LOCALAPPDATA', 'PROGRAMFILES', 'PROGRAMFILES(X86)'].flatMap(
    (name) => process.env[name] ?? [],
  );
  return [
    'Chromium/Application/chrome.exe',
    'Google/Chrome/Application/chrome.exe',
    'Microsoft/Edge/Application/msedge.exe',
  ].flatMap((file) => roots.map((root) => join(root, file)));
}

/**
 * The paths of each installed Chromium or Chrome. `chosen`, a path or a command, names the only
 * one to look for: a typing error there must not start another browser.
 */
export function findBrowsers(chosen = process.env.RXCRAWL_CHROMIUM): string[] {
  if (!chosen)
    return [...new Set([...COMMANDS.flatMap(onPath), ...usualPlaces()])].filter(isProgram);
  return (/[\\/]/.test(chosen) ? [resolve(chosen)] : onPath(chosen)).filter(isProgram).slice(0, 1);
}

export const findChromium = (): string | undefined => findBrowsers()[0];
