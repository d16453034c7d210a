// What the type-checked scripts of a page use from its other scripts.
declare const data: any;
declare function find(selector: string): HTMLElement;
declare function element(kind: string, ...attributesAndChildren: unknown[]): HTMLElement;
declare function mark(result: string): HTMLElement;
declare function setUpTheme(): void;
declare function compilesSection(): HTMLElement[];
declare function number(value: number): string;
declare function countOf(count: number, noun: string): string;
declare function duration(seconds: number): string;
declare function moment(milliseconds: number): string;
declare function baseName(path: string): string;
