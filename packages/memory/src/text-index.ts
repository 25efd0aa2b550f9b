import { termsOf } from "./terms.ts";

/** BM25's usual settings. */
const K1 = 1.2;
const B = 0.75;

/**
 * An inverted index of texts by their number, scored with BM25. A search touches only arrays of numbers, and makes no
 * object for a text that matches, which is what keeps a query with common words quick.
 */
export class TextIndex {
  /** For each term, pairs of a text's number and how often it has the term. Removed texts stay in, with no length. */
  private readonly postings = new Map<string, number[]>();
  private readonly lengths: number[] = [];
  private live = { texts: 0, terms: 0 };

  /** Texts are numbered from 0, in the order in which they are added. */
  add(text: string): void {
    const terms = termsOf(text);
    const counts = new Map<string, number>();
    for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
    for (const [term, count] of counts) {
      const list = this.postings.get(term);
      if (list) list.push(this.lengths.length, count);
      else this.postings.set(term, [this.lengths.length, count]);
    }
    this.lengths.push(terms.length);
    this.live = { texts: this.live.texts + 1, terms: this.live.terms + terms.length };
  }

  remove(number: number): void {
    this.live = { texts: this.live.texts - 1, terms: this.live.terms - (this.lengths[number] ?? 0) };
    this.lengths[number] = 0;
  }

  /** A score for each text, which is 0 if it has none of the query's terms. */
  scores(query: string): Float32Array {
    const { lengths, live } = this;
    const scores = new Float32Array(lengths.length);
    const meanLength = live.terms / live.texts;
    for (const term of new Set(termsOf(query))) {
      const list = this.postings.get(term) ?? [];
      let having = 0;
      for (let at = 0; at < list.length; at += 2) if (lengths[list[at] as number]) having++;
      const rarity = Math.log(1 + (live.texts - having + 0.5) / (having + 0.5));
      for (let at = 0; at < list.length; at += 2) {
        const number = list[at] as number;
        const count = list[at + 1] as number;
        const length = lengths[number];
        if (length)
          (scores[number] as number) +=
            (rarity * count * (K1 + 1)) / (count + K1 * (1 - B + (B * length) / meanLength));
      }
    }
    return scores;
  }

  /** A short list of texts that includes every one with all the terms of `text`. It may include others too. */
  candidatesFor(text: string): number[] {
    const lists = termsOf(text).map((term) => this.postings.get(term) ?? []);
    const [shortest = []] = lists.sort((a, b) => a.length - b.length);
    return shortest.filter((_, at) => at % 2 === 0);
  }
}
