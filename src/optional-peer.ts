import { codeOf, FatalError } from './errors.js';

/**
 * Loads a package that the user may not have installed. Its name is a variable here, so that a
 * bundler leaves it out too.
 *
 * @param remedy The whole message for when it is missing.
 */
export async function optionalPeer<Module>(name: string, remedy: string): Promise<Module> {
  try {
    return (await import(name)) as Module;
  } catch (cause) {
    throw codeOf(cause) === 'ERR_MODULE_NOT_FOUND' ? new FatalError(remedy, { cause }) : cause;
  }
}
