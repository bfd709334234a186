// The modules that site.js supplies when it bundles the studio.

declare module "kibble-engine" {
  export interface Instance {
    FS: {
      mkdir(path: string): void;
      chdir(path: string): void;
      unlink(path: string): void;
      writeFile(path: string, bytes: Uint8Array, options: { canOwn: boolean }): void;
    };
    HEAPU8: Uint8Array<ArrayBuffer>;
    UTF8ToString(pointer: number): string;
    stringToNewUTF8(text: string): number;
    addFunction(callback: (...numbers: number[]) => void, signature: string): number;
    _kibble_request(json: number, receiver: number): void;
    _free(pointer: number): void;
  }
  export default function createEngine(options: object): Promise<Instance>;
}

declare module "kibble-site" {
  /** A file whose name contains a hash of its bytes. */
  export interface Asset {
    url: string;
    bytes: number;
  }
  export const engine: Asset;
  export const worker: Asset;
  export const models: Record<string, Asset>;
  export const wordVectors: Asset;
  /** The text of each file in languages/, by its language code. */
  export const languages: Record<string, string>;
  export const englishScreenWords: string;
}

/** What the service worker keeps for offline use, and a hash of all those files. */
declare const OFFLINE: { urls: string[]; version: string };
