// The files of a folder that was chosen or dropped, as a map from each one's path within it.

export function chosenFiles(input) {
  return withoutTopFolder([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
}

export async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const found = [];
  for (const entry of entries) {
    if (entry.isFile) {
      found.push([entry.fullPath.slice(1), await new Promise((got, failed) => entry.file(got, failed))]);
    } else {
      const reader = entry.createReader();
      // A reader gives a hundred at a time, and the loop above goes on through what is added here.
      for (let some; (some = await new Promise((got, failed) => reader.readEntries(got, failed))).length; ) entries.push(...some);
    }
  }
  return withoutTopFolder(found);
}

/** Its name is kept only if no file's own path has a number, as for one dyad's folder. */
function withoutTopFolder(files) {
  const tops = new Set(files.map(([path]) => (path.includes("/") ? path.split("/")[0] : "")));
  const inner = files.map(([path, file]) => [path.slice(path.indexOf("/") + 1), file]);
  const numbered = inner.some(([path]) => /\d/.test(path.replace(/\.\w+$/, "")));
  return new Map(tops.size === 1 && numbered ? inner : files);
}
