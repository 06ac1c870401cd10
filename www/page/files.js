// The user's files and folders. A `File` cannot be read once it has changed on disk, so each keeps the
// handle that it came from, by which Reload finds its new content.

/** @typedef {FileSystemDirectoryEntry | FileSystemHandle} Handle */
/** @typedef {{files: File[], inFolders: File[]}} Found Files in folders are named by their paths. */

/** @type {WeakMap<File, (Handle | Promise<Handle | null> | undefined)[]>} */
const handlesOf = new WeakMap();

/**
 * A file that is as old as the newest of `origins`, and has their handles. Without any, its time is 0.
 * @param {BlobPart[]} contents
 * @param {string} name
 * @param {File[]} origins
 */
function fileFrom(contents, name, origins) {
  const file = new File(contents, name, { lastModified: origins.reduce((time, { lastModified }) => Math.max(time, lastModified), 0) });
  handlesOf.set(file, origins.flatMap((origin) => handlesOf.get(origin) ?? [undefined]));
  return file;
}

/**
 * What a folder holds: the name of each member, and either a folder or a way to get the file.
 * @param {Handle} folder
 * @returns {AsyncGenerator<[string, Handle | (() => Promise<File>)]>}
 */
async function* membersOf(folder) {
  if (!("createReader" in folder)) {
    for await (const [name, member] of /** @type {FileSystemDirectoryHandle} */ (folder)) {
      yield [name, member instanceof FileSystemFileHandle ? () => member.getFile() : member];
    }
    return;
  }
  const reader = folder.createReader();
  /** @returns {Promise<FileSystemEntry[]>} */
  const nextBatch = () => new Promise((resolve) => reader.readEntries(resolve, () => resolve([])));
  for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
    for (const entry of batch) {
      /** @returns {Promise<File>} */
      const getFile = () => new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
      yield [entry.name, entry.isDirectory ? /** @type {FileSystemDirectoryEntry} */ (entry) : getFile];
    }
  }
}

/**
 * The files that handles lead to now, but for hidden ones and those that are gone.
 * @param {Handle[]} handles
 * @returns {Promise<Found>}
 */
async function filesOf(handles) {
  /** @type {Found} */
  const found = { files: [], inFolders: [] };
  for (const root of handles) {
    if ("kind" in root && root.kind === "file") {
      const file = await /** @type {FileSystemFileHandle} */ (root).getFile().catch(() => null);
      if (file) handlesOf.set(file, [root]);
      if (file) found.files.push(file);
      continue;
    }
    /** @type {[string, Handle][]} */
    const folders = [[root.name, root]];
    for (const [path, folder] of folders) {
      for (const [name, member] of await Array.fromAsync(membersOf(folder)).catch(() => [])) {
        if (name.startsWith(".")) continue;
        if (typeof member !== "function") {
          folders.push([`${path}/${name}`, member]);
          continue;
        }
        const file = await member().catch(() => null);
        if (!file) continue;
        handlesOf.set(file, [root]);
        found.inFolders.push(fileFrom([file], `${path}/${name}`, [file]));
      }
    }
  }
  return found;
}

/**
 * What was dropped or pasted. Call it during the event.
 * @param {DataTransfer} transfer
 * @param {string} name What to call text that is no file.
 * @returns {Promise<Found>}
 */
async function transferred(transfer, name) {
  const [files, folders] = /** @type {[File[], Handle[]]} */ ([[], []]);
  for (const item of transfer.items) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) {
      folders.push(/** @type {FileSystemDirectoryEntry} */ (entry));
    } else if (file) {
      files.push(file);
      if (entry) handlesOf.set(file, [item.getAsFileSystemHandle?.().catch(() => null)]);
    }
  }
  const text = files.length + folders.length === 0 && transfer.getData("text/plain");
  if (text) files.push(fileFrom([text], name, []));
  return { files, inFolders: (await filesOf(folders)).inFolders };
}

/**
 * Asks for files or a folder, with a picker that gives handles.
 * @param {boolean} wantsFolder
 * @returns {Promise<Found | null>} null if the browser has no such picker, or does not allow it here.
 */
async function pickHandles(wantsFolder) {
  try {
    return await filesOf(wantsFolder ? [await showDirectoryPicker()] : await showOpenFilePicker({ multiple: true }));
  } catch (error) {
    return /user aborted/i.test(String(error)) ? filesOf([]) : null;
  }
}

/**
 * Asks for a folder, with the picker that every browser has.
 * @returns {Promise<Found>}
 */
async function pickFolder() {
  const input = Object.assign(document.createElement("input"), { type: "file", webkitdirectory: true });
  await new Promise((resolve) => Object.assign(input, { onchange: resolve, oncancel: resolve }).click());
  const visible = [...(input.files ?? [])].filter(({ webkitRelativePath }) => !webkitRelativePath.includes("/."));
  return { files: [], inFolders: visible.map((file) => fileFrom([file], file.webkitRelativePath, [file])) };
}

/**
 * What the files and folders that some files came from hold now.
 * @param {File[]} needed
 * @param {File[]} others
 * @returns {Promise<Found | null>} null if one of `needed` has no handle.
 */
async function reread(needed, others) {
  /** @param {File[]} files */
  const handles = (files) => Promise.all(files.flatMap((file) => handlesOf.get(file) ?? [undefined]));
  const [ofNeeded, ofOthers] = [await handles(needed), await handles(others)];
  if (ofNeeded.length === 0 || !ofNeeded.every(Boolean)) return null;
  return filesOf([...new Set([...ofNeeded, ...ofOthers])].filter((handle) => !!handle));
}
