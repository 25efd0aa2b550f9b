import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Only root can mount a file as a disk. */
export function canMakeDisks(): boolean {
  return spawnSync("losetup", ["--find"]).status === 0;
}

/**
 * An ext4 file system on a loop device, whose image is in memory. The image has only what the kernel has written to the
 * device, so a copy of it is what a power cut leaves. This needs the process to have a mount namespace of its own.
 */
export class Disk {
  private readonly memory = mkdtempSync(join(tmpdir(), "roslin-disk-"));
  private readonly image = join(this.memory, "image");

  constructor(private readonly folder: string) {
    execFileSync("mount", ["-t", "tmpfs", "disk", this.memory]);
    execFileSync("mkfs.ext4", ["-q", "-T", "default", "-J", "size=16", this.image, "2G"]);
    this.mount();
  }

  /** Loses all that has not been flushed. No process may be using it. */
  losePower(): void {
    const copy = `${this.image}.copy`;
    const writtenAt = () => statSync(this.image, { bigint: true }).mtimeNs;
    // The kernel goes on writing, and a copy that it wrote during shows a state that the disk was never in.
    for (let before = 0n; before !== writtenAt(); execFileSync("cp", ["--sparse=always", this.image, copy]))
      before = writtenAt();
    unmount(this.folder);
    renameSync(copy, this.image);
    this.mount();
  }

  close(): void {
    unmount(this.folder);
    rmSync(this.image);
    unmount(this.memory);
  }

  private mount(): void {
    mkdirSync(this.folder, { recursive: true });
    execFileSync("mount", ["-o", "loop,noinit_itable", this.image, this.folder]);
  }
}

/** Removing the folder also unmounts it in the namespaces that were copied from this one, which frees the device. */
function unmount(folder: string): void {
  execFileSync("umount", ["--lazy", folder]);
  rmdirSync(folder);
}
