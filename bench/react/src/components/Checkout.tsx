import { type FormEvent, useState } from "react";
import { Field } from "./Field";

export default function Checkout({ onOrder }: { onOrder: (email: string) => void }) {
  const [form, setForm] = useState({ email: "", note: "" });
  const [error, setError] = useState<string>();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (form.email.includes("@")) onOrder(form.email);
    else setError("Enter an email address");
  };
  return (
    <form onSubmit={submit}>
      <Field
        label="Email"
        error={error}
        value={form.email}
        onChange={(event) => setForm({ ...form, email: event.target.value })}
      />
      <Field label="Note" value={form.note} onChange={(event) => setForm({ ...form, note: event.target.value })} />
      <button>Order</button>
    </form>
  );
}
