/** The size of every clone's terminal, as `terminal.sh` sets it. */
export const SCREEN = { cols: 160, rows: 50 };

/** From 0 to 255 it is an entry of the usual palette. From TRUE_COLOR up, the rest is red, green and blue. */
export type Color = number;
export const TRUE_COLOR = 0x1000000;

/** Text of one style, as an emulator has laid it out. No code is left in it for another terminal to act on. */
export interface TextRun {
  text: string;
  fg?: Color;
  bg?: Color;
  bold?: true;
  dim?: true;
  italic?: true;
  underline?: true;
  inverse?: true;
}

export type ScreenLine = TextRun[];
