/** One of the cards in a list of the class `figures`. */
export const Figure = ({ label, value, note }: { label: string; value: string; note: string }) => (
  <div className="card">
    <dt>{label}</dt>
    <dd>{value}</dd>
    <dd className="muted">{note}</dd>
  </div>
);
