CREATE TABLE broadsheet.conflict (
  subscription uuid, format integer, recorded_at timestamptz(6), position varchar(100), command bigint,
  table_name varchar(600), operation varchar(20), type varchar(40), resolution varchar(20),
  row_key text, publisher_row text, subscriber_row text);
INSERT INTO broadsheet.conflict VALUES (
  '00000000-0000-4000-8000-000000000001', 1, '2026-01-02 03:04:05+00', '00000000/01000000', 6,
  'public.t', 'UPDATE', 'RowNotFound', 'Skipped', '(id = 1)', '{"id":"1"}', NULL);
