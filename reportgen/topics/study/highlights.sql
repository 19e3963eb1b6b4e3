-- The most notable finding of each kind: the highest score wins.
INSERT INTO highlights BY NAME
WITH candidates AS (
    SELECT algorithm, problem, f.position AS finding,
        CASE
            WHEN by_importance THEN if(topic = '{importance.topic}', 'importance', NULL)
            WHEN topic = '{credit.topic}' AND threshold - from_threshold = 1 THEN f.kind
            WHEN topic = '{path.topic}' AND from_threshold = 0 AND f.kind = 'drove' THEN 'confirmed'
            WHEN topic = '{path.topic}' AND from_threshold = 0 AND f.kind = 'shaped' THEN 'misleading'
            WHEN topic = '{structure.topic}' AND f.kind IN ('blocks', 'alternating') AND suite = 'bits' THEN f.kind
            WHEN topic = '{ending.topic}' AND f.kind = 'optima' THEN f.kind
        END AS why,
        (facts ->> '$.recovered.value')::DOUBLE AS recovered,
        CASE why
            WHEN 'importance' THEN coalesce((facts ->> '$.shares[0].value')::DOUBLE, 0)
            WHEN 'few' THEN recovered - len(f.variables) / dimension
            WHEN 'confirmed' THEN least(recovered, 1) + len(f.variables)
            -- Far below zero the variables interact, which is another story.
            WHEN 'misleading' THEN len(f.variables) - abs(recovered - 0.1)
            WHEN 'joint' THEN (facts ->> 'interaction')::DOUBLE
            WHEN 'blocks' THEN len(f.variables) + (facts ->> 'correlation')::DOUBLE
            WHEN 'alternating' THEN -(facts ->> 'correlation')::DOUBLE
            WHEN 'optima' THEN list_min((facts -> '$.groups[*].runs')::INTEGER[]) * (json_array_length(facts, 'groups') > 1)::INTEGER
            ELSE 0
        END AS score,
        list_position(['importance', 'few', 'confirmed', 'misleading', 'joint', 'blocks', 'alternating', 'optima', 'spread', 'unclear'], why) AS place
    FROM findings AS f JOIN pairs USING (algorithm, problem) JOIN answers USING (algorithm, problem)
    WHERE listed AND why IS NOT NULL
), best AS (
    FROM candidates QUALIFY row_number() OVER (PARTITION BY why ORDER BY score DESC, problem, algorithm) = 1
)
SELECT algorithm, problem, why AS kind, finding, row_number() OVER (ORDER BY place) AS position
FROM best ORDER BY place LIMIT 6
