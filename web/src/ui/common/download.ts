const KEEP_MS = 60_000;

export function download(name: string, content: Blob): void {
  const link = document.createElement("a");
  // With no type of its own, an attached page cannot be opened as a page of this site.
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_MS);
}
