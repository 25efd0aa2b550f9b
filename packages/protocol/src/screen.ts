/** The size of every clone's terminal, as `terminal.sh` sets it. */
export const SCREEN = { cols: 160, rows: 50 };

/** 0 to 255 is an index into the standard palette. TRUE_COLOR plus a 24-bit RGB value is any other colour. */
export type Color = number;
export const TRUE_COLOR = 0x1000000;

/** Text of one style, as an emulator has laid it out. It holds no control sequences. */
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
