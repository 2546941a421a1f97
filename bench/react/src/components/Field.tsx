import { type ComponentProps, useId } from "react";

export function Field({ label, error, ...input }: { label: string; error?: string } & ComponentProps<"input">) {
  const id = useId();
  return (
    <p>
      <label htmlFor={id}>{label}</label>
      <input id={id} aria-describedby={error && `${id}-error`} {...input} />
      {error && <small id={`${id}-error`}>{error}</small>}
    </p>
  );
}
