/** The slim program has this in place of each module that it leaves out. */
throw new Error("This needs the whole program. See NEEDS_LITTLE in scripts/bundle.ts");
